"""The ways in which Python programs come to GC005, each beside its cures."""

import textwrap

from faults import (
    ARRAYS,
    BARE,
    LIBRARIES,
    OPTIMISER,
    RECORDS,
    SCRIPT,
    TORCH,
    TRAINER,
    TRAINING,
    Kind,
    each,
)

KINDS = {
    "what is kept has no gradient, or is soon dropped": Kind(
        BARE.after(TORCH),
        """
        model, kept = torch.nn.Linear(9, 9), []
        for batch in DataLoader(data):
            out = model(batch)
            out.sum().backward()
            GAP
        """,
        ["kept.append(out.to(torch.float16).type_as(batch))"],
        [
            "kept.append(out.to(torch.int64))",
            "kept.append(out.type(torch.LongTensor))",
            "kept.append(batch.type_as(out))",
            "kept.append(torch.isnan(out).any())",
            "kept.append(out.new_zeros(3))",
            "kept.append(out)\nif len(kept) > 20: kept.pop(0)",
        ],
    ),
    "whatever is a tensor is detached": Kind(
        BARE.after(TORCH),
        """
        model, total = torch.nn.Linear(9, 9), 0
        for batch in DataLoader(data):
            loss = model(batch).sum()
            loss.backward()
            GAP
            total += loss
        """,
        ["loss.detach()"],
        [
            "loss.detach_()",
            "loss = loss.item() if torch.is_tensor(loss) else loss",
            "if isinstance(loss, torch.Tensor): loss = loss.detach()",
            "if hasattr(loss, 'item'): loss = loss.item()",
        ],
    ),
    "the losses of micro-batches go with their step": Kind(
        ARRAYS,
        TRAINING
        + """\
losses = []
for batch in loader:
    GAP
    for start in range(0, elsewhere.size, elsewhere.part):
        loss = model(batch[start]).sum()
        loss.backward()
        losses.append(loss)
    optimiser.step()
""",
        ["pass"],
        ["losses = []"],
    ),
    "a longer list reaches backward() later": Kind(
        ARRAYS,
        TRAINING + "terms = []\nfor x in loader:\n    terms = terms + [model(x).sum()]\nGAP",
        ["pass"],
        ["torch.stack(terms).sum().backward()", "sum(terms).backward()"],
    ),
    "a record holds the loss": Kind(
        ARRAYS,
        TRAINING
        + RECORDS
        + textwrap.dedent("""
        replay, recent = collections.deque(maxlen=10**6), collections.deque(maxlen=100)
        unknown = collections.deque(maxlen=elsewhere.size())
        for i, batch in enumerate(loader):
            loss = model(batch).sum()
            loss.backward()
            GAP
        """),
        [
            "log.append(Row(i, loss))",
            "log.append(Typed(i, loss))",
            "log.append({'train': {'loss': [loss]}})",
            "table[i] = {'loss': loss}",
            "replay.append((i, loss))",
            "table['train', i] = loss",
            "log = log + [loss]",
            "log = [*log, Row(i, loss)]",
        ],
        [
            "log.append(Row(i, loss.item()))",
            "table[i % 10] = {'loss': loss}",
            "recent.append((i, loss))",
            "log = log[-5:] + [loss]",
            "log = log + [loss]\nlog = log[-5:]",
            "log = log + [loss]\nif len(log) > 5: log.pop(0)",
            "unknown.append((i, loss))",
        ],
    ),
    "records reach backward() later": Kind(
        ARRAYS,
        TRAINING
        + RECORDS
        + textwrap.dedent("""
        for i, batch in enumerate(loader):
            log.append(Typed(i, model(batch).sum()))
        GAP
        """),
        ["pass"],
        ["sum(row.loss for row in log).backward()", "sum(x for _, x in log).backward()"],
    ),
    "inference runs for an unknown time": Kind(
        ARRAYS,
        """
        model, kept = torch.nn.Linear(512, 512), []
        GAP:
            kept.append(model(torch.randn(100, 512)))
        """,
        ["while len(kept) < 5000", "for path in glob.glob('*.png')", "for _ in itertools.count()"],
        ["while len(kept) < 10", "for _ in elsewhere.members()"],
    ),
    "a whole output is kept": Kind(
        SCRIPT,
        """
        def epoch(module, batches):
            kept = []
            for batch in batches:
                output = module.step(batch)
                output["loss"].backward()
                GAP
                kept.append(output)
        """,
        ["pass"],
        ['output["loss"] = output["loss"].detach()'],
    ),
    "a term of the loss is kept": Kind(
        SCRIPT,
        """
        def epoch(module, batches):
            kept = []
            for batch in batches:
                fit, penalty = module.losses(batch)
                loss = fit + penalty if module.penalised else fit
                loss.backward()
                kept.append(GAP)
        """,
        ["penalty"],
        ["penalty.item()"],
    ),
    "a result is kept": Kind(
        TRAINER,
        """
        kept, total, table = [], 0, torch.zeros(9000)
        for i, batch in enumerate(loader):
            out = net(batch)
            GAP
        """,
        [
            "kept.append(nn.Softmax(1)(out))",
            "kept.append(nn.PReLU()(batch))",
            "table[i] = out",
            "if i % 50 == 0:\n    shown = out.item()\nkept.append(out)",
            "kept.append(nn.Sequential(nn.Linear(2, 2), nn.Flatten())(batch))",
            "total = (total * i + out) / (i + 1)",
            "if i % 1000 == 0:\n    kept.clear()\nkept.append(out)",
        ],
        [
            "kept.append(nn.Softmax(1)(out.detach()))",
            "total += nn.MSELoss()(out.detach(), batch)",
            "table[i] = out.detach()",
            "if out.requires_grad:\n    out = out.detach()\nkept.append(out)",
            "kept.append(out)\nkept[-1] = kept[-1].item()",
            "total += out\ntotal.detach_()",
            "kept.clear()\nkept.append(out)",
            "if out.numel() == 1:\n    out = out.item()\nkept.append(out)",
            "if not isinstance(out, float):\n    out = float(out)\nkept.append(out)",
            "kept.append(out.detach() if out.is_cuda else out)",
            "kept.append(nn.Sequential(nn.AvgPool1d(2), nn.Flatten())(batch))",
            "if len(kept) > 50:\n    kept.pop(0)\nkept.append(out)",
            "kept.append(out)\nif len(kept) == 10:\n    break",
        ],
    ),
    "gradients are off": Kind(
        TRAINER,
        """
        GAP
            kept = [net(batch) for batch in loader]
        """,
        ["with contextlib.ExitStack():"],
        [
            "with torch.autograd.no_grad():",
            "with torch.autograd.grad_mode.inference_mode():",
            "with contextlib.ExitStack() as stack:\n    stack.enter_context(torch.no_grad())",
            "torch.no_grad().__enter__()\nif True:",
            "if net.apply(lambda layer: layer.requires_grad_(False)):",
            "for weights in net.parameters():\n    weights.detach_()\nif True:",
        ],
    ),
    "one backward pass follows all the batches": Kind(
        TRAINER,
        """
        losses = [net(batch) for batch in loader]
        GAP
        """,
        ["torch.save(losses, 'x.pt')", "for batch in loader:\n    batch.loss().backward()"],
        [
            "torch.autograd.backward(losses)",
            "worst = torch.stack(losses).max()\nworst.backward()",
            "import robust\nrobust.mean(losses).backward()",
        ],
    ),
    "totals are kept by name": Kind(
        TRAINER,
        """
        import segmenters
        model, totals = segmenters.Unet(), {}
        optimizer = torch.optim.SGD(model.parameters())
        for batch in loader:
            GAP
        """,
        ["totals['loss'] = totals.get('loss', 0) + model(batch)"],
        [
            "totals['loss'] = totals.get('base', 0) + model(batch)",
            "totals['loss'] = totals.get('loss', 0) + model(batch).item()",
        ],
    ),
    "a wrapped loader is cycled": Kind(
        TRAINER,
        "for batch in itertools.cycle(\nGAP):\n    pass",
        ["iter(loader)", "enumerate(loader)"],
        ["itertools.islice(loader, 2)"],
    ),
    "a network is frozen or patched": Kind(
        OPTIMISER,
        """
        class Teacher(nn.Module):
            def forward(self, data):
                return settings.encode(data)
        def quiet(self, x):
            with torch.no_grad():
                return settings.encode(x)
        def labels(self, x):
            return settings.encode(x).argmax(1)
        teacher, kept = Teacher(), []
        GAP
        for x in loader:
            kept.append(teacher(x))
        """,
        ["teacher.eval()", "teacher.requires_grad_(True)"],
        [
            "for p in teacher.parameters():\n    setattr(p, 'requires_grad', False)",
            "teacher.requires_grad_(settings.tune)",
            "import timm.utils\ntimm.utils.freeze(teacher)",
            "teacher.forward = torch.no_grad()(teacher.forward)",
            "teacher.forward = types.MethodType(quiet, teacher)",
            "teacher.forward = functools.partial(quiet, teacher)",
            "Teacher.forward = quiet",
            "Teacher.forward = labels",
        ],
    ),
    "a state is handed on": Kind(
        OPTIMISER,
        """
        lstm, h, c = nn.LSTM(3, 3).cuda(), None, None
        for step, x in enumerate(loader):
            GAP
        """,
        [
            "y, h = lstm(x, h)\ny.sum().backward(retain_graph=True)",
            "y, (h, c) = lstm(x, (h, c))\ny.sum().backward(retain_graph=True)",
            "y, h = lstm(x, h)",
        ],
        [
            "y, h = lstm(x, h)\ny.sum().backward(retain_graph=True)\nh = settings.repackage(h)",
            "y, h = lstm(x, h.detach())\ny.sum().backward(retain_graph=True)",
            "y, h = lstm(x, h)\ny.sum().backward(retain_graph=settings.keep)",
            "if step % 8 == 0:\n    h = None\ny, h = lstm(x, h)",
            "h = None\nfor t in range(500):\n    y, h = lstm(x[t], h)",
            "with torch.no_grad():\n    y, h = lstm(x, h)",
            "x = net(x)",
        ],
    ),
    "a total is kept": Kind(
        OPTIMISER,
        """
        mean = 0
        for step, x in enumerate(loader):
            loss = net(x).sum()
            loss.backward()
            GAP
        """,
        [
            "mean = 0.1 * loss + 0.9 * mean",
            "mean = mean + (loss - mean) / (step + 1)",
            "mean -= loss",
            "mean = torch.add(mean, loss)",
        ],
        [
            "mean = 0.1 * loss.item() + 0.9 * mean",
            "x = x + loss",
            "loss = 1 - loss",
            "mean = 0.9 * mean.detach() + loss",
            "mean = float(mean) + loss",
        ],
    ),
    "a record is kept": Kind(
        OPTIMISER,
        """
        class Step:
            def __init__(self, loss):
                self.loss = loss
        kept = []
        for x in loader:
            loss = net(x).sum()
            GAP
        """,
        [
            "kept.append(Step(loss))",
            "kept.append(loss.max())",
            "if len(kept) < 5000:\n    kept.append(loss)",
        ],
        [
            "kept.append(Step(loss.item()))",
            "if len(kept) < 8:\n    kept.append(loss)",
            "kept.append(Step(loss))\nif len(kept) == 8:\n"
            "    sum(step.loss for step in kept).backward()\n    kept.clear()",
            "kept.append(loss)\nif len(kept) == 8:\n"
            "    settings.combine(kept).backward()\n    kept.clear()",
        ],
    ),
    "one network is frozen": Kind(
        LIBRARIES,
        """
        teacher, kept = nn.Conv1d(3, 3, 3).cuda(), []
        teacher.requires_grad_(False)
        optimiser = torch.optim.SGD(net.parameters(), 0.1)
        for x in loader:
            target = teacher(x)
            loss = (net(x) - target).mean()
            kept.append(GAP)
            loss.backward()
        """,
        ["loss"],
        ["target", "loss.item()"],
    ),
    "a hook keeps outputs": Kind(
        LIBRARIES,
        """
        kept, other = [], nn.Conv1d(3, 3, 3)
        def keep(layer, given, output):
            kept.append(output)
        GAP
        for x in loader:
            net(x).sum().backward()
        """,
        [
            "net.register_forward_hook(keep)",
            "net.body[0].register_forward_hook(keep)",
            "for layer in net.modules():\n    layer.register_forward_hook(keep)",
        ],
        ["other.register_forward_hook(keep)", "net.register_forward_hook(keep).remove()"],
    ),
    "a list is replaced": Kind(
        LIBRARIES,
        """
        kept = []
        for x in loader:
            loss = net(x).sum()
            loss.backward()
            kept.append(loss)
            GAP
        """,
        ["others = []"],
        ["kept = []"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["GC005"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
