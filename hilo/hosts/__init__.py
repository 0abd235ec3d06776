"""A folder for each host: its reader, connector and hook dialect. `hilo/host_registry.py` lists them."""
