"""The sparse linear event policy of Vlachos and Craven 2012."""
