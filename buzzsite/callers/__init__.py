"""Who is calling, which the token decides, and where they mean, which the application does."""
