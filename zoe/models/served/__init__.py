"""Models behind a server with OpenAI's chat API: the kind `openai:`."""
