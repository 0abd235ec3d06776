from tests.capture.conftest import chat, folder, hermes, openclaw, session

__all__ = ["chat", "folder", "hermes", "openclaw", "session"]
