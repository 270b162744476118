"""A consultation at the prompt. Start at `loop`, which reads lines; `commands` says what each one does."""
