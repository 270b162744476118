"""Reading and writing tables of cases, and assembling training sets."""
