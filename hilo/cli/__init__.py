"""The command line: parse, call an action, render. Commands import what they need only when they run."""
