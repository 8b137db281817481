"""The closed sets that options and settings choose from. `types` has them too, but is slow for a quick command."""

from typing import Literal

Language = Literal["ja", "en"]
Depth = Literal["quick", "standard", "deep"]
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh")
STYLES = ("structured-chat", "react", "tools", "self-ask", "docstore")
