import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from dimflow.core.parallel import map_threaded, serial_blas


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_results_keep_their_order(threads):
    assert map_threaded(lambda n: time.sleep(n % 3 / 1000) or n, range(30), threads) == list(range(30))
    assert map_threaded(abs, [], threads) == []


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_an_error_in_any_thread_is_raised_and_stops_the_rest(failing):
    done = []

    def work(number):
        time.sleep(0.01)
        done.append(1 / (number - failing))

    with pytest.raises(ZeroDivisionError):
        map_threaded(work, range(1000), 3)
    assert len(done) < 500


def test_calls_from_several_threads_leave_blas_as_it_was():
    def work(_):
        with serial_blas():
            time.sleep(0.002)

    before = threadpool_info()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(200)))
    assert threadpool_info() == before
