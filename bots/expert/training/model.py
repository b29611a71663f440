"""The network while it learns: real-valued, in torch."""

from typing import Any

from ascenseur.botkit import BadInput, import_extra

from ..decisions import GATES, INPUTS, OUTPUTS, VALUE
from ..features import CARD_CHOICES, CHOICES, ONE
from ..network import Network
from ..tells import SHAPE, STEPS, Tells
from .muon import FASTEST_FLOAT, Muon

torch: Any = import_extra("torch", "train")

_ILLEGAL = -50.0  # far enough below the best logit to count for nothing, without slow underflows


def new_model(width: int, depth: int) -> Any:
    layers = []
    for inputs in (INPUTS, *[width] * (depth - 1)):
        layers += [torch.nn.Linear(inputs, width), torch.nn.ReLU6(inplace=True)]
        torch.nn.init.orthogonal_(layers[-2].weight, 1.4)
    head = torch.nn.Linear(width, OUTPUTS)
    torch.nn.init.orthogonal_(head.weight, 0.01)
    model = torch.nn.Sequential(*layers, head)
    model.register_buffer("tells", torch.zeros(SHAPE))
    return model


def new_optimisers(model: Any) -> list[Any]:
    """Muon for the hidden matrices, where it learns faster than Adam, and Adam for the rest."""
    *hidden, head = layers = list(model)[::2]
    rest = [head.weight, *(layer.bias for layer in layers)]
    adam = torch.optim.Adam(rest, betas=(0.9, 0.99), fused=True)
    return [*(Muon(layer.weight) for layer in hidden), adam]


def judge(model: Any, inputs: Any, traits: Any, legal: Any) -> tuple[Any, Any]:
    """Log-probabilities of the choices, and the value."""
    # Torch generates code for each new shape, so the rows are padded to a few sizes.
    padded = torch.nn.functional.pad(inputs, (0, 0, 0, -len(inputs) % 256))
    with torch.autocast("cpu", torch.bfloat16, enabled=FASTEST_FLOAT is torch.bfloat16):
        outputs = model(padded.to(FASTEST_FLOAT).mul_(1 / ONE))[: len(inputs)].float()
    logits, values, gates = outputs.tensor_split([VALUE, GATES], dim=1)
    rows, cards = legal[:, :CARD_CHOICES].nonzero(as_tuple=True)
    earned = (traits[rows, cards] * gates.index_select(0, rows)).sum(1) / ONE
    logits = logits.flatten().index_add(0, rows * CHOICES + cards, earned).view_as(logits)
    best = torch.where(legal, logits.detach(), -torch.inf).amax(1, keepdim=True)
    return torch.where(legal, logits - best, _ILLEGAL).log_softmax(1), values[:, 0]


def whole_tells(log_odds: Any) -> Tells:
    tells: Tells = (log_odds * STEPS).round().clamp(-127, 127).to(torch.int8).numpy()
    return tells


def quantised(state: dict[str, Any]) -> Network:
    """The network that plays, from a model's `state_dict`."""
    arrays = [tensor.numpy() for name, tensor in state.items() if name != "tells"]
    layers = [(w.T, b) for w, b in zip(arrays[::2], arrays[1::2], strict=True)]
    return Network.quantised(layers, whole_tells(state["tells"]))


def restore(model: Any, network: Network) -> None:
    """The inverse of `quantised`, but for its rounding."""
    arrays = [array for weights, bias in network.real_valued() for array in (weights.T, bias)]
    if [array.shape for array in arrays] != [each.shape for each in model.parameters()]:
        raise BadInput("the weights to start from are of another width or depth")
    tensors = map(torch.tensor, [network.tells / STEPS, *arrays])
    model.load_state_dict(dict(zip(model.state_dict(), tensors, strict=True)))
