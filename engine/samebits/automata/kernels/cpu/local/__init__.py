"""Row kernels: one step of a row of cells, for each form that reads only its neighbours."""
