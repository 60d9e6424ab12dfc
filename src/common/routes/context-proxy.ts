/** The address at which the billion-context proxy stands in for an API. */
export const throughContextProxy = (proxy: string, baseUrl: string): string => `${proxy}/bili/${baseUrl}`;
