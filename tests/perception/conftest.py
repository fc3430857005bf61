from tiny_encoders import tiny, tiny_root  # noqa: F401 (fixtures)
