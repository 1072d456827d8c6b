# The runtime compiles these sources itself, with its own options.
pythia_module(wire)
