from buzzsite.management.commands.rotate_key import Command

__all__ = ["Command"]
