"""The REST API of a real server, called as `Api` calls it in process."""

from tests.support.api import Api

KEYWORDS_ONLY = {"BUZZSITE_EMBEDDING_MODEL": "none"}


class Remote(Api):
    def __init__(self, server, secret, *, user_id=None):
        self.server, self.secret = server, secret
        self.http = server.client(secret)
        self.query = {"user_id": user_id} if user_id else {}

    def for_user(self, user_id):
        return Remote(self.server, self.secret, user_id=user_id)

    def send(self, method, path, body=None, *, headers=None, **query):
        return self.http.request(
            method, path, json=body, headers=headers, params=self.query | query
        )
