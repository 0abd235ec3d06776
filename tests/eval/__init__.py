"""Seven scripted nights through the real pipeline, scored: `python -m tests.eval --connection NAME`."""
