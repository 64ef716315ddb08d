"""An echo server on Python's websockets: echo.py [CERT KEY]. Prints its port, then a line for each message."""
import asyncio
import ssl
import sys

import websockets


async def echo(socket, *_):
    async for message in socket:
        print("message", flush=True)
        await socket.send(message)


async def main():
    context = None
    if len(sys.argv) == 3:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*sys.argv[1:])
    async with websockets.serve(echo, "127.0.0.1", 0, ssl=context) as server:
        print(next(iter(server.sockets)).getsockname()[1], flush=True)
        await asyncio.Future()


asyncio.run(main())
