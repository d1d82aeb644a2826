cores: all
# The default scheduler needs a solver program, which fails on some machines.
scheduler: greedy
