// One plain read, so it becomes an HTTP step.
import { credentialOf, defined, type Options } from '../options.ts';
import type { Translator } from '../translator.ts';
import { optional, required } from './app.ts';

export const translators: Translator[] = [
  {
    nodeType: 'n8n-nodes-base.openWeatherMap',
    versions: [1],
    kind: 'step',
    translate(node) {
      node.ignore('cityName', 'cityId', 'latitude', 'longitude', 'zipCode');
      const place = node.pick<() => Options>('locationSelection', {
        cityName: () => ({ q: required(node, 'cityName') }),
        cityId: () => ({ id: node.value('cityId', 160001123) }),
        coordinates: () => ({ lat: required(node, 'latitude'), lon: required(node, 'longitude') }),
        zipCode: () => ({ zip: required(node, 'zipCode') }),
      });
      return {
        type: 'http',
        url: `https://api.openweathermap.org/data/2.5/${node.pick('operation', { currentWeather: 'weather', '5DayForecast': 'forecast' })}`,
        credential: credentialOf(node, 'openWeatherMapApi'),
        query: defined({ ...place(), units: node.value('format', 'metric'), lang: optional(node, 'language') }),
      };
    },
  },
];
