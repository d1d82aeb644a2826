"""The GPU back end: wgpu, and a WGSL file for each form."""
