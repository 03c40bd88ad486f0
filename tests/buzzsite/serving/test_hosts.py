import pytest
from django.test import Client

PASSWORD = "a long enough password"
NAME = "memory.example.com"


@pytest.mark.parametrize("address", ["10.1.2.3:8000", "[fd00::7]:8000", "pod-7"])
def test_probes_are_answered_at_any_address_and_nothing_else_is(db, client, settings, address):
    settings.METRICS_TOKEN, settings.EMBEDDING_MODEL = "scraper", "none"
    probe = {"Host": address}

    assert client.get("/healthz", headers=probe).json()["status"] == "ok"
    assert client.get("/metrics", headers=probe).status_code == 401
    assert client.get("/metrics", headers=probe | {"Authorization": "Bearer scraper"}).text
    for path in ("/accounts/login/", "/api/v1/memories/", "/healthz/x"):
        assert client.get(path, headers=probe).status_code == 400


@pytest.fixture
def sign_in(django_user_model, settings):
    """As through a proxy on port 8443 that passes the name on without it."""
    settings.ALLOWED_HOSTS = [NAME]
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    django_user_model.objects.create_user("ana", password=PASSWORD)
    browser = Client(enforce_csrf_checks=True, headers={"Host": NAME, "X-Forwarded-Proto": "https"})

    def send(origin):
        token = browser.get("/accounts/login/").cookies["csrftoken"].value
        form = {"username": "ana", "password": PASSWORD, "csrfmiddlewaretoken": token}
        return browser.post("/accounts/login/", form, headers={"Origin": origin})

    return send


def test_the_public_url_restores_the_port_that_a_proxy_dropped(sign_in, settings):
    settings.PUBLIC_URL = f"https://{NAME}:8443"

    response = sign_in(settings.PUBLIC_URL)

    assert response.status_code == 302
    assert response.wsgi_request.build_absolute_uri("/") == f"https://{NAME}:8443/"


def test_another_port_of_the_same_name_is_not_trusted(sign_in, settings):
    settings.PUBLIC_URL = f"https://{NAME}:8443"

    assert sign_in(f"https://{NAME}:9000").status_code == 403


def test_without_it_the_refusal_names_the_setting(sign_in):
    response = sign_in(f"https://{NAME}:8443")

    assert response.status_code == 403
    assert "BUZZSITE_PUBLIC_URL" in response.text
