"""Services that run in low-priority child processes, and the proxies that call them.

Their work is too slow for the server's event loop, which must renew the arm's permit on time.
"""
