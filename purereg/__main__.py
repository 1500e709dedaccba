"""The process around the command: whatever stops it, there is one line and no traceback.

Loading numpy and the package takes most of a short run, so nothing is imported until Ctrl-C is
provided for.
"""

import gc
import os
import sys


def main() -> int:
    """Run the command line, and give its exit status."""
    try:
        import signal

        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as in a background job
            signal.signal(signal.SIGINT, interrupted)
        gc.disable()  # imports leave no garbage, and looking for it takes a tenth of a short run
        from purereg import command

        gc.freeze()
        gc.enable()
        return command.main(program="python -m purereg" if __name__ == "__main__" else "purereg")
    except KeyboardInterrupt:
        return interrupted()
    except BrokenPipeError:  # as after `| head`; keep Python from flushing into it again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except MemoryError:
        advice = "try fewer rows or terms, and look for a factor with very many levels"
        print(f"purereg: error: out of memory; {advice}", file=sys.stderr)
        return 3


def interrupted(*_: object) -> int:
    """Stop at once. A KeyboardInterrupt inside an import can be lost, or become an ImportError."""
    over_progress = b"\r\033[K" if os.isatty(2) and os.name == "posix" else b""
    os.write(2, over_progress + b"purereg: interrupted\n")
    os._exit(130)


if __name__ == "__main__":
    sys.exit(main())
