#!/usr/bin/env python3
"""Bayeside's commands, from a checkout."""

from bayeside.cli import main

if __name__ == "__main__":
    main()
