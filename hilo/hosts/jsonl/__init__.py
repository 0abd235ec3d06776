"""Any other host, through a plain format of JSON lines."""
