"""Cases -> Results. Each analysis is one module whose `analyse` returns its block of the results and its findings."""
