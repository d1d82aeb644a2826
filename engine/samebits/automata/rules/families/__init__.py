"""One module for each rule family, each with a FAMILY. They are found by listing."""
