import asyncio
import ssl
from contextlib import closing
from dataclasses import replace

import pytest
import trustme

from bingo.fetch.client import HttpClient
from bingo.fetch.download import Download
from bingo.fetch.errors import BrokenConnectionError, HostUnavailableError
from tests.servers import free_ports

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


def exchange(answers, *methods, **given):
    """For each request, its body or its error; and the connection on which the server saw each."""
    seen, connections, answers = [], [], iter(answers)

    async def serve(reader, writer):
        connections.append(writer)
        while line := await reader.readline():
            if line == b"\r\n":
                seen.append(connections.index(writer))
                if (answer := next(answers)) is None:
                    break
                writer.write(answer)
        writer.close()

    async def run():
        client = HttpClient()
        async with await asyncio.start_server(serve, "127.0.0.1") as server:
            url = f"http://unknown.test:{server.sockets[0].getsockname()[1]}/"
            download = replace(Download(url, url, "GET", b"", {}, None, 30, 1000, ["127.0.0.1"]), **given)
            sent = [await outcome(client.send(replace(download, method=method))) for method in methods]
            client.close()
        return sent

    return asyncio.run(run()), seen


async def outcome(sending):
    try:
        return (await sending).body.decode()
    except BrokenConnectionError as error:
        return str(error)


def test_a_connection_goes_to_the_checked_address_and_is_used_again():
    assert exchange([OK] * 3, "GET", "GET", "GET") == (["ok"] * 3, [0, 0, 0])


def test_a_get_on_a_connection_that_the_server_has_given_up_is_sent_on_a_new_one():
    assert exchange([OK, None, OK], "GET", "GET") == (["ok", "ok"], [0, 0, 1])


def test_a_post_is_never_sent_twice():
    sent, seen = exchange([OK, None], "GET", "POST")
    assert (sent[1], seen) == ("the connection failed (the server closed it without an answer)", [0, 1])


def test_what_follows_a_reply_is_not_taken_for_the_next():
    assert exchange([OK + OK.replace(b"ok", b"no"), OK], "GET", "GET") == (["ok", "ok"], [0, 1])


@pytest.mark.parametrize("stalled", [b"", OK[:-1]])
def test_a_connection_that_timed_out_is_not_used_again(stalled):
    sent, seen = exchange([stalled, OK], "GET", "GET", timeout=1)
    assert (sent, seen) == (["it took longer than crawl.timeout", "ok"], [0, 1])


def test_a_failing_proxy_is_named_as_the_cause(serve):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    causes = {
        f"http://127.0.0.1:{free_ports(1)[0]}": "refused",
        serve({}, tls=context).url(""): "certificate",
    }
    url = serve({}).url("/")
    for proxy, cause in causes.items():
        with pytest.raises(HostUnavailableError, match=f"the proxy cannot be reached: .*{cause}"):
            asyncio.run(HttpClient().send(Download(url, url, "GET", b"", {}, proxy, 30, 1000)))


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_tunnel_keeps_the_logins_of_the_proxy_and_the_site_apart(serve, tmp_path, monkeypatch, scheme):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    heads, site = [], serve({})

    async def tunnel(reader, writer):
        """It plays the site too."""
        heads.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await writer.start_tls(context)
        heads.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(OK)
        writer.close()

    async def run():
        tls, url = context if scheme == "https" else None, f"https://{site.host}/"
        async with await asyncio.start_server(tunnel, "127.0.0.1", ssl=tls) as server:
            proxy = f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            logins = {"Proxy-Authorization": "gate", "Authorization": "owl"}
            with closing(HttpClient()) as client:
                return await outcome(client.send(Download(url, url, "GET", b"", logins, proxy, 30, 1000)))

    assert asyncio.run(run()) == "ok"
    assert [(b"gate" in head, b"owl" in head) for head in heads] == [(True, False), (False, True)]
