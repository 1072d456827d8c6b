#include "binary/x86_64/decoder.h"

static ZydisDecoder new_decoder(bool is_minimal)
{
	ZydisDecoder decoder;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, is_minimal);
	return decoder;
}

bool decode_minimal(struct slice code, ZydisDecodedInstruction *out)
{
	static _Thread_local ZydisDecoder decoder;
	static _Thread_local bool is_ready;
	if (!is_ready) {
		decoder = new_decoder(true);
		is_ready = true;
	}
	return ZYAN_SUCCESS(
		ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.length, out));
}

bool decode_full(struct slice code, struct decoded *out)
{
	ZydisDecoder decoder = new_decoder(false);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.length,
	                                           &out->instruction, out->operands));
}
