"""Models: their files, prompts, devices and generation. `chat`, `device`, `files` and `prompts` import no torch."""
