"""The papers' networks and losses, as plain PyTorch modules. They know nothing of files or video."""
