/**
 * Every model provider that the bundled OMP knows. With any of them on, OMP fetches a catalog or probes a local port, and
 * spends 300 ms on each new conversation. A test compares the list with OMP's own.
 */
export const OMP_PROVIDERS: readonly string[] = `
  abliteration aiand aimlapi alibaba-coding-plan alibaba-token-plan amazon-bedrock anthropic azure
  baseten bedrock-mantle cerebras charm-hyper cline-pass cloudflare-ai-gateway commandcode coreweave
  cursor deepinfra deepseek devin firepass fireworks github-copilot gitlab-duo gitlab-duo-agent
  gmi-cloud google google-antigravity google-gemini-cli google-vertex groq huggingface kilo kimi-code
  litellm llama.cpp lm-studio meta minimax minimax-cn minimax-code minimax-code-cn mistral moonshot
  muse-code nanogpt novita nvidia ollama ollama-cloud openai openai-codex opencode-go opencode-zen
  openrouter qianfan qwen-portal sakana siliconflow siliconflow-cn synthetic together umans venice
  vercel-ai-gateway vllm wafer-serverless xai xai-oauth xiaomi xiaomi-token-plan-ams
  xiaomi-token-plan-cn xiaomi-token-plan-sgp yolo-auto zai zenmux zhipu-coding-plan`
  .trim()
  .split(/\s+/);
