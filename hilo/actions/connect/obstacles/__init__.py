"""A host's allow lists, deny lists and switches that would hide Hilo. Each module yields a message for each one.

They are the owner's or an administrator's policy, so Hilo says what to change and does not change them.
"""
