"""What every other package needs: errors, files, compiling, and facts of the installation."""
