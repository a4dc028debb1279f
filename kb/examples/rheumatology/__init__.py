"""The rheumatology example, and the simulator that makes its cases."""
