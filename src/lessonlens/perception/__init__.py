"""Pretrained models that find people, describe pictures and hear speech."""
