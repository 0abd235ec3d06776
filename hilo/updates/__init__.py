"""Signed updates: publishing a release channel, and installing from one."""
