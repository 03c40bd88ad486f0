import os
import shutil
import subprocess
import sys

import pytest
import redis
from kombu import Connection

from buzzsite.celery import broker_options
from tests.support.server import free_port
from tests.support.services import Redis

pytestmark = pytest.mark.skipif(not Redis.program, reason="Redis is not installed.")


class RedisWithTLS(Redis):
    """Its certificate is self-signed, for the address 127.0.0.1 and not for "localhost"."""

    def create(self):
        self.tls_port, self.certificate = free_port(), self.folder / "certificate.pem"
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
            "-keyout key.pem -out certificate.pem -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
        )
        subprocess.run(request.split(), cwd=self.folder, check=True, capture_output=True)

    def command(self):
        files = "--tls-cert-file certificate.pem --tls-key-file key.pem --tls-auth-clients no"
        return [*super().command(), "--tls-port", str(self.tls_port), *files.split()]


@pytest.fixture(scope="module")
def tls():
    if not shutil.which("openssl"):
        pytest.skip("OpenSSL's command is not installed.")
    try:
        with RedisWithTLS() as server:
            yield server
    except RuntimeError as error:
        if "Bad directive" not in str(error):
            raise
        pytest.skip("This Redis was built without TLS.")


@pytest.mark.parametrize(
    ("host", "query", "refusal"),
    [
        ("127.0.0.1", "", "self.signed"),
        ("127.0.0.1", "?ssl_cert_reqs=requierd", "self.signed"),
        ("localhost", "?ssl_ca_certs={}", "mismatch"),
        ("127.0.0.1", "?ssl_ca_certs={}", None),
        ("localhost", "?ssl_ca_certs={}&ssl_check_hostname=false", None),
        ("localhost", "?ssl_cert_reqs=CERT_NONE", None),
    ],
)
def test_rediss_checks_the_certificate_and_its_name(tls, settings, host, query, refusal):
    settings.BROKER_URL = f"rediss://{host}:{tls.tls_port}/0{query.format(tls.certificate)}"
    with Connection(broker_options()["broker_url"]) as connection:
        if refusal:
            with pytest.raises(redis.ConnectionError, match=refusal):
                connection.transport.create_channel(connection.transport)
        else:
            assert connection.default_channel.client.ping()


def test_a_neighbours_variables_and_queue_are_left_alone(tmp_path):
    send = "from buzzsite.celery import app; app.send_task('sessions_app.tasks.sweep')"
    with Redis() as server, redis.Redis.from_url(server.url) as client:
        theirs = server.url.removesuffix("0") + "1"
        env = {name: value for name, value in os.environ.items() if "BUZZSITE_" not in name} | {
            "DJANGO_SETTINGS_MODULE": "buzzsite.settings",
            "BUZZSITE_DATA_DIR": str(tmp_path),
            "BUZZSITE_BROKER_URL": server.url,
            "CELERY_BROKER_URL": theirs,
            "CELERY_BROKER_WRITE_URL": theirs,
        }
        subprocess.run([sys.executable, "-c", send], env=env, check=True)
        assert (client.llen("buzzsite"), client.llen("celery")) == (1, 0)
        assert list(client.info("keyspace")) == ["db0"]
