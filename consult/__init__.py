"""The Django app in which clinicians consult the live snapshot."""
