float shade(float x)
{
	float y = x + 1.0f;
	y = tgamma(y); /* slow: costly */
	return y * 2.0f;
}
