"""The ways in which Python programs come to MEM004, each beside its cures."""

from faults import BARE, LIBRARIES, NUMPY, OPTIMISER, TRAINER, Kind, each

KINDS = {
    "a mapped function carries no data": Kind(
        BARE.after(NUMPY + "from tqdm.contrib.concurrent import process_map\n"),
        """
        def work(rows, i):
            return i
        process_map(functools.partial(work, GAP), range(500), max_workers=4)
        """,
        ["np.load('big.npy')"],
        ["'big.npy'"],
    ),
    "a class leaves its data out of the pickle": Kind(
        BARE.after(NUMPY),
        """
        class Table:
            def __init__(self):
                self.rows = np.load('big.npy')
            def __getstate__(self):
                state = self.__dict__.copy()
                GAP
                return state
            def work(self, i):
                return i
        mp.Pool(4).map(Table().work, range(500))
        """,
        ["pass"],
        ["del state['rows']", "state['rows'] = None"],
    ),
    "a field is dropped before spawning": Kind(
        TRAINER,
        """
        class Table:
            def __init__(self):
                self.rows = np.load('big.npy')
        if __name__ == '__main__':
            table = Table()
            GAP
            torch.multiprocessing.spawn(print, (table,), 4)
        """,
        ["pass"],
        ["del table.rows"],
    ),
    "Ray stores an array": Kind(
        OPTIMISER,
        """
        import ray
        table, work = np.load('big.npy'), ray.remote(lambda table, i: table[i])
        GAP
        """,
        ["ray.get([work.remote(ray.put(table), i) for i in range(100)])"],
        ["stored = ray.put(table)\nray.get([work.remote(stored, i) for i in range(100)])"],
    ),
    "joblib is given a frame": Kind(
        OPTIMISER,
        """
        from joblib import Parallel, delayed
        table = pd.read_csv('big.csv')
        def words(i):
            return table['title'].str.len()[i]
        def numbers(i):
            return table['price'][i]
        GAP(i) for i in range(100))
        """,
        ["Parallel(4)(delayed(words)", "Parallel(4, max_nbytes=None)(delayed(numbers)"],
        ["Parallel(4)(delayed(numbers)", "Parallel(4, prefer='threads')(delayed(words)"],
    ),
    "a pool is sent data": Kind(
        LIBRARIES,
        """
        if __name__ == '__main__':
            matrix = scipy.sparse.load_npz('big.npz').tocsr()
            GAP
        """,
        ["mp.Pool(4).map(partial(work, matrix), range(500))"],
        [
            "mp.Pool(4).map(lambda i: matrix[i], range(500))",
            "mp.get_context('spawn').Pool(4, work, [mp.RawArray('f', np.load('big.npy'))])",
        ],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["MEM004"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
