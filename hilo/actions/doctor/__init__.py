"""`hilo doctor`: checks that are too slow or costly for `hilo status`."""
