"""How a benchmark holds a figure against its target."""


def judge(name: str, figure: float, target: str, is_met: bool) -> bool:
    print(f"{name:<40}{figure:>10.2f}   {target}: {'met' if is_met else 'MISSED'}")
    return is_met
