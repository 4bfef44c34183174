"""Text, cells and lists of names out of files: the layer below both `network` and `io`."""
