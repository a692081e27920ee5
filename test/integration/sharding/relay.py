"""Relays one Unix socket to another, and appends the size of every piece to a log: relay.py FROM TO LOG."""
import os
import socket
import sys
import threading

listen_path, server_path, log_path = sys.argv[1:]
log = open(log_path, "a", buffering=1)
lock = threading.Lock()


def copy(source, sink, direction):
    try:
        while piece := source.recv(1 << 20):
            with lock:
                log.write(f"{direction} {len(piece)}\n")
            sink.sendall(piece)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        sink.close()


listener = socket.socket(socket.AF_UNIX)
listener.bind(listen_path)
os.chmod(listen_path, 0o777)
listener.listen(128)
while True:
    client, _ = listener.accept()
    server = socket.socket(socket.AF_UNIX)
    if server.connect_ex(server_path):
        client.close()
        continue
    for ends in (client, server, "to"), (server, client, "from"):
        threading.Thread(target=copy, args=ends, daemon=True).start()
