"""What an owner controls by command and button: settings, the menu, their plugins, and blocking the bot."""
