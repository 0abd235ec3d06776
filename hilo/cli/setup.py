"""`hilo setup` and `hilo uninstall`."""

from hilo.cli.home import config_app as config_app
from hilo.cli.home import init_command as init_command
