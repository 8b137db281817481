"""The model providers that `--model PREFIX:NAME` can name. All speak OpenAI's chat completions."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from research_agent.i18n import tr

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Provider:
    """`key_setting` is a field of Settings. Azure has no `url`, since each customer has their own."""

    url: str | None
    key_setting: str | None = None


PROVIDERS = {
    "anthropic": Provider("https://api.anthropic.com/v1", "anthropic_api_key"),
    "gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "gemini_api_key"),
    "azure": Provider(None, "azure_openai_api_key"),
    "openrouter": Provider("https://openrouter.ai/api/v1", "openrouter_api_key"),
    "groq": Provider("https://api.groq.com/openai/v1", "groq_api_key"),
    "deepseek": Provider("https://api.deepseek.com/v1", "deepseek_api_key"),
    "ollama": Provider("http://localhost:11434/v1"),
    "lmstudio": Provider("http://localhost:1234/v1"),
}


@dataclass(frozen=True)
class Endpoint:
    """Where prompts go. `model` is the server's own name for it, and `query` follows the path of every request."""

    url: str
    model: str
    key: str | None = field(default=None, repr=False)
    key_variable: str = "OPENAI_API_KEY"
    query: str = field(default="", repr=False)
    provider: str | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def is_free(self) -> bool:
        """Whether it is a provider that runs on this machine."""
        return self.provider is not None and self.key is None

    @property
    def is_anthropic(self) -> bool:
        return self.url == PROVIDERS["anthropic"].url

    @property
    def is_azure(self) -> bool:
        return self.provider == "azure" or "api-version=" in self.query or self.host.endswith(".azure.com")

    @property
    def headers(self) -> dict[str, str]:
        """Beside the bearer key, which Azure's older addresses do not take."""
        return {"api-key": self.key} if self.key and self.is_azure else {}

    @property
    def unreachable_step(self) -> str:
        if self.is_free:
            return tr("Start the model server, or work without a model with --no-model.")
        if self.provider or self.url == OPENAI_URL:
            return tr("Check the network and any proxy, or work offline with --no-model --docs PATH.")
        return tr("Check the server, the network and OPENAI_BASE_URL, or work offline with --no-model --docs PATH.")
