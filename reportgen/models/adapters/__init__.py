"""One adapter for each format of model, behind one protocol. Each imports its library only when used."""
