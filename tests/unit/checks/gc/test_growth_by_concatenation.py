"""The ways in which Python programs come to GC004, each beside its cures."""

from faults import ARRAYS, BARE, LIBRARIES, NUMPY, OPTIMISER, SCRIPT, TORCH, TRAINER, Kind, each

KINDS = {
    "a helper joins something other than the accumulator": Kind(
        BARE.after("import tensorflow as tf\n"),
        """
        def step(seen, new):
            return new if seen is None else tf.concat([GAP, new], 0)
        seen = other = None
        for i in range(5000):
            seen, other = step(seen, i), i
        """,
        ["seen"],
        ["tf.nn.relu(seen)"],
    ),
    "a window drops as much as it adds": Kind(
        BARE.after(NUMPY),
        """
        seen = np.zeros(64)
        for step in range(5000):
            seen = GAP
        """,
        ["np.r_[seen, step]"],
        [
            "np.r_[seen[1:], step]",
            "np.append(np.delete(seen, 0), step)",
            "np.append(seen.mean(), step)",
            "np.concatenate([[step], seen[:-1]])",
        ],
    ),
    "a library function runs over a loader": Kind(
        BARE.after(TORCH),
        """
        def gather(GAP):
            seen = torch.empty(0)
            for each in GAP:
                seen = torch.cat([seen, each])
            return seen
        """,
        ["val_loader"],
        ["loaders"],
    ),
    "annotated matrices are joined": Kind(
        ARRAYS,
        """
        import anndata
        whole = elsewhere.first()
        for number in range(500):
            GAP
        """,
        ["whole = anndata.concat([whole, elsewhere.read(number)])"],
        ["whole = anndata.concat([elsewhere.first(), elsewhere.read(number)])"],
    ),
    "the end of an accumulator is read": Kind(
        ARRAYS,
        "take, n = np.zeros(480), 0\nfor piece in elsewhere.pieces():\n    n += 1\n    GAP",
        [
            "take[-9:] *= 0.5\ntake = np.concatenate([take, piece])",
            "take = np.append(take, piece + take[-1])",
            "mix = take[-9:] + piece[:9]\ntake = np.concatenate([take[:-9], mix, piece[9:]])",
        ],
        [
            "last = take[-9:]\nnew = elsewhere.predict(last)\ntake = np.append(take, new)",
            "take = np.concatenate([piece, take[:-9]])",
            "if n >= take.shape[0]: take = np.concatenate([take, np.zeros(take.shape)])",
        ],
    ),
    "a frame is tidied or glanced at": Kind(
        ARRAYS,
        """
        import pandas as pd
        rows = pd.DataFrame()
        for i in range(5000):
            rows = pd.concat([rows, elsewhere.read(i)])
            GAP
        """,
        [
            "rows = rows.reset_index(drop=True)",
            "rows.reset_index(drop=True, inplace=True)",
            "print(rows.tail())",
            "if elsewhere.done():\n    rows.to_csv('all.csv')\n    break",
        ],
        ["rows = rows.tail(50)", "elsewhere.refit(rows.copy())"],
    ),
    "the loop is over an action space": Kind(
        ARRAYS,
        """
        env, joined = elsewhere.make(), np.zeros(0)
        for i in range(GAP):
            joined = np.concatenate((joined, env.part(i)))
        """,
        ["env.rows"],
        ["env.action_space[0].shape"],
    ),
    "the first pass starts afresh": Kind(
        ARRAYS,
        """
        for step in range(5000):
            for i in range(elsewhere.num_heads):
                piece = elsewhere.part(i)
                GAP
        """,
        ["if step == 0: whole = piece\nelse: whole = np.concatenate((whole, piece))"],
        [
            "if i == 0: whole = piece\nelse: whole = np.concatenate((whole, piece))",
            "if i > 0: whole = np.concatenate((whole, piece))\nelse: whole = piece",
            "whole = piece if not i else np.concatenate((whole, piece))",
        ],
    ),
    "a loop that saves a figure is short": Kind(
        SCRIPT,
        """
        rows = pd.DataFrame()
        for name in mystery.names:
            rows = pd.concat([rows, mystery.table(name)])
            GAP
        """,
        ["print(name)"],
        ["plt.savefig(name)"],
    ),
    "scores grow beside generated tokens": Kind(
        SCRIPT,
        """
        tokens, scores = torch.zeros(1, 1), torch.zeros(1, 1)
        for _ in range(500):
            with torch.no_grad():
                new = mystery.head(model(torch.ones(9)))
                scores = torch.cat([scores, new])
                GAP
        """,
        ["pass"],
        ["tokens = torch.cat([tokens, model(tokens)])"],
    ),
    "a join is dressed up": Kind(
        TRAINER,
        """
        every, token = torch.empty(0), torch.ones(1)
        torch.set_grad_enabled(False)
        for _ in range(500):
            GAP
        """,
        [
            "every = torch.cat([every, token]).detach().cpu()",
            "every = pd.concat([every, token]).reset_index(drop=True)",
            "every = np.insert(every, 0, token)",
            "both = torch.cat([every, token])\nevery = both",
            "token = net(token)\nevery = torch.cat([every, token])",
            "out = net(token).relu()\nevery = torch.cat([every, out])",
        ],
        [
            "every = torch.cat([every, token]).mean(0)",
            "if len(every) > 9:\n    every = every[1:]\nevery = torch.cat([every, token])",
            "every = torch.cat([token, token])\nevery = every.cpu()",
            "both = torch.cat([every, token])\nnet(both)\nevery = both",
            "scores = net(token)\ntoken = scores.argmax(1)\nevery = torch.cat([every, token])",
        ],
    ),
    "a result grows": Kind(
        OPTIMISER,
        """
        table, out = pd.read_csv('t.csv'), torch.zeros(0)
        GAP
        """,
        [
            "for f in glob.glob('*.csv'):\n    out = pd.concat([out, pd.read_csv(f)], axis=1)",
            "for k in range(settings.steps):\n    out = torch.cat([out, settings.make(k)], dim=1)",
            "layers = 400\nfor k in range(layers):\n    out = torch.cat([out, settings.make(k)])",
            "for i, x in enumerate(loader):\n    out = torch.cat([out, x])\n"
            "    if i % 50 == 0:\n        mean = out.mean()",
            "for x in loader:\n    if len(out) < 50_000:\n        out = torch.cat([out, x])",
        ],
        [
            "for k in range(settings.num_layers):\n    out = torch.cat([out, settings.make(k)])",
            "for feature in settings.features:\n    out = np.hstack([out, feature(table)])",
            "for c in settings.ids:\n    out = pd.concat([out, pd.get_dummies(table[c])], axis=1)",
            "for x in loader:\n    if len(out) < 64:\n        out = torch.cat([out, x])",
            "for x in loader:\n    out = torch.cat([out, x])\n"
            "    if out.shape[0] > 64:\n        break",
        ],
    ),
    "a frame is given a row": Kind(
        LIBRARIES,
        """
        empty, full = pd.DataFrame(columns=['a']), pd.DataFrame(index=range(500))
        filled = pd.DataFrame()
        filled['a'] = range(500)
        for i in range(500):
            GAP
        """,
        ["full.loc[len(full)] = [i]", "full.loc[full.shape[0] + 1] = i", "empty.at[i, 'a'] = i"],
        [
            "full.loc[i] = [i]",
            "filled.loc[i] = [i]",
            "empty.loc[i % 5] = [i]",
            "full.loc[len(full) - 1] = [i]",
            "full.loc[len(full)] = [i]\nfull.to_csv('log.csv')",
        ],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["GC004"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
