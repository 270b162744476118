from .shell.cli import main

main(prog_name="expert")
