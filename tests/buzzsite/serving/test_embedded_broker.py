import threading
from queue import Empty

import pytest
from kombu import Connection

from buzzsite.serving import broker


@pytest.fixture
def connect(tmp_path):
    connections = []

    def connect():
        connection = Connection(transport=broker.Transport, transport_options={"folder": tmp_path})
        connections.append(connection)
        return connection.SimpleQueue("jobs", no_ack=True)

    yield connect
    for connection in connections:
        connection.release()


def drain(queue):
    while True:
        try:
            yield queue.get_nowait().payload
        except Empty:
            return


def test_messages_arrive_in_order_on_another_connection(connect):
    sender = connect()
    for number in range(20):
        sender.put(number)

    assert list(drain(connect())) == list(range(20))


def test_competing_workers_get_each_message_once_and_whole(connect):
    sender, sent, received = connect(), threading.Event(), []
    messages = [[number, "x" * 50_000] for number in range(200)]

    def work(queue):
        while not sent.is_set():
            received.extend(drain(queue))
        received.extend(drain(queue))

    workers = [threading.Thread(target=work, args=[connect()]) for _ in range(3)]
    for worker in workers:
        worker.start()
    for message in messages:
        sender.put(message)
    sent.set()
    for worker in workers:
        worker.join()

    assert sorted(received) == messages


def test_with_no_worker_only_the_newest_messages_are_kept(connect):
    queue = connect()
    for number in range(broker.MAX_WAITING + 25):
        queue.put(number)

    assert list(drain(queue)) == list(range(25, broker.MAX_WAITING + 25))


def test_files_left_by_a_crash_do_not_block_the_queue(connect, tmp_path):
    queue = connect()
    queue.put("sound")
    (tmp_path / "jobs" / "0-emptied.json").touch()
    (tmp_path / "jobs" / "0-unfinished.draft").write_text('{"body')

    assert list(drain(queue)) == ["sound"]
