"""The solver that trains and answers by relaxation on a `PCGraph`. Only it needs torch."""
