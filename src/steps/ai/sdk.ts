// What is used of the AI SDK. The build makes one file of it, which shares Masar's zod and loads at the first turn.
export { createAnthropic } from '@ai-sdk/anthropic';
export { createGoogleGenerativeAI } from '@ai-sdk/google';
export { createOpenAICompatible } from '@ai-sdk/openai-compatible';
export { generateText, jsonSchema } from 'ai';
