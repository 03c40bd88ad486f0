#!/usr/bin/env python
"""The `buzzsite` command, under the name that Django developers expect."""

from buzzsite.command import main

if __name__ == "__main__":
    main()
